"""The bundled example tables; CREDITS.md names their sources."""
