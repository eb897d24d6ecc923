version: 1
defaults: {effect: allow}
rules:
  - {id: no-prices, effect: deny, action: web.fetch}
