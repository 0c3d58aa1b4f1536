"""`python app.py` serves the dashboard; a WSGI server takes `app:server`."""

from selector.cli import main
from selector.ui.app import create_app

if __name__ == "__main__":
    main()
else:
    app = create_app()
    server = app.server
