actionId: order
name: Look up the order
validations:
  required: [order]
component:
  name: sql
  with:
    connectionName: shop
    query: SELECT item, parcel FROM orders WHERE id = ?
    params: ["{{ get('order', 'body') }}"]
