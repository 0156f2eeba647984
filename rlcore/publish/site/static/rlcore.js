// A page that is opened from a file may not fetch others, which Sphinx does to quote them in search results.
if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;
