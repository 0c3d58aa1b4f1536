"""`python app.py` serves the dashboard; a WSGI server takes `app:server`."""

if __name__ == "__main__":
    from selector.cli import main

    main()
else:
    from selector.ui.app import create_app

    app = create_app()
    server = app.server
