// The API's reference page.

const domNode = document.getElementById("reference");
// With no validator, Swagger UI asks nothing of any other site.
// Groups start closed: from 150 rows it draws only those on screen, which a search of the page then misses.
SwaggerUIBundle({ domNode, url: domNode.dataset.schema, validatorUrl: null, deepLinking: true, docExpansion: "none" });
