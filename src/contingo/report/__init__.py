"""Tables to figures, one page and a workbook."""
