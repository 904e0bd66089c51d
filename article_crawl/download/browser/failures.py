"""How rendering can fail."""


class RenderFailure(Exception):
    """The page could not be shown, or did not answer."""


class BrowserLost(RenderFailure):
    """The browser or its driver ended or hung, which may be no fault of this page."""


class NoBrowser(RenderFailure):
    """No browser is installed, or it cannot start."""
