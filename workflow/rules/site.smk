# The manual and the gallery as a website.
