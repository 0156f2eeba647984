-- Turns a formula within a sentence into text, with italics and subscripts, where text can write it.
-- PowerPoint hides a whole text box that holds an equation from programs that lack its equations.
function Math(formula)
  if formula.mathtype == "InlineMath" then
    local html = pandoc.write(pandoc.Pandoc({ pandoc.Plain({ formula }) }), "html", { html_math_method = "plain" })
    if not html:find("$", 1, true) then
      return pandoc.utils.blocks_to_inlines(pandoc.read(html, "html").blocks)
    end
  end
end
