"""Every option, declared once for Python, the command line, the estimator and the checks."""
