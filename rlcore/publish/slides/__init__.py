"""From a deck's Markdown and the results that it names to PowerPoint and Beamer, through pandoc."""
