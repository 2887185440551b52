"""kdeps' HTTP layer as a Starlette application. `app.build_app` is the way in."""
