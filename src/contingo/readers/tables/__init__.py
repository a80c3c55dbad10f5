"""Tables from text, Excel, Parquet and frames: their cells, and the shapes in which they hold events."""
