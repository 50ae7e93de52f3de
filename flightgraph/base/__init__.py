"""What every layer uses: YAML documents, shipped files, output folders, noise and options."""
