"""The page function: the review page, for editors who have signed in."""

import os

from apig_wsgi import make_lambda_handler

from glossline_cli.review.hosting.wiring import app_from

handler = make_lambda_handler(app_from(os.environ))
