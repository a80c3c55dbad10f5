"""What every other package needs: errors, settings, text files, compiled loops."""
