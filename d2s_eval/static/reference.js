// The API's reference page.

const domNode = document.getElementById("reference");
// With no validator, Swagger UI asks nothing of any other site.
SwaggerUIBundle({ domNode, url: domNode.dataset.schema, validatorUrl: null, deepLinking: true });
