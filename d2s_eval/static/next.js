// Shows the page that came with a submit's reply, which drafts.js has left in sessionStorage.
// next.html is cached, so this needs no request. Yet it is a new document, in which scripts, focus and screen readers
// all start afresh, as they do after any other page load.
{
  const { address, page } = JSON.parse(sessionStorage.getItem("next")) ?? { address: "/" };
  sessionStorage.setItem("next", JSON.stringify({ address }));
  if (page) {
    history.replaceState(null, "", address);
    document.write(page);
  } else location.replace(address);
}
