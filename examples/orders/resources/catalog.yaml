actionId: catalog
name: The teas on sale
apiResponse:
  response:
    sencha: {label: "Sencha, 100 g", cents: 900}
    oolong: {label: "Oolong, 100 g", cents: 1250}
