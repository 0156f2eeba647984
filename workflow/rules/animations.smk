# Animations, from stored tables like any figure.
