"""Study and design files, which compose the other packages."""
