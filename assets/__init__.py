"""Files that the browser loads: styles and scripts."""
