services:
  accounts:
    image: registry.example.com/shop/accounts:2.19.5
    ports:
      - "8003:8080"
    mem_limit: 768m
    environment:
      - LOG_LEVEL=info
      - TIMEOUT_SECONDS=5
      - WORKERS=7
    restart: on-failure
  basket:
    # sessions live in memory, so keep one replica
    image: registry.example.com/shop/basket:1.16.0
    ports:
      - "8025:8080"
    mem_limit: 1536m
    environment:
      - LOG_LEVEL=warning
      - TIMEOUT_SECONDS=10
    restart: on-failure
  billing:
    # must never retry a charge
    image: registry.example.com/shop/billing:2.0.2
    ports:
      - "8015:8080"
    mem_limit: 256m
    environment:
      - LOG_LEVEL=info
      - TIMEOUT_SECONDS=30
    restart: on-failure
  catalogue:
    image: registry.example.com/shop/catalogue:4.8.5
    ports:
      - "8053:8080"
    mem_limit: 768m
    environment:
      - LOG_LEVEL=info
      - TIMEOUT_SECONDS=30
      - WORKERS=5
    restart: on-failure
  checkout:
    image: registry.example.com/shop/checkout:2.16.8
    ports:
      - "8041:5000"
    mem_limit: 256m
    environment:
      - LOG_LEVEL=warning
      - TIMEOUT_SECONDS=5
      - WORKERS=8
    restart: on-failure
  delivery:
    image: registry.example.com/shop/delivery:3.16.1
    ports:
      - "8019:5000"
    mem_limit: 256m
    environment:
      - LOG_LEVEL=info
      - TIMEOUT_SECONDS=45
      - WORKERS=7
    restart: on-failure
  gateway:
    # the only service that faces the internet
    image: registry.example.com/shop/gateway:2.0.0
    ports:
      - "8065:3000"
    mem_limit: 1536m
    environment:
      - LOG_LEVEL=info
      - TIMEOUT_SECONDS=30
    restart: on-failure
  images:
    # resizing needs the extra memory
    image: registry.example.com/shop/images:2.12.8
    ports:
      - "8035:8080"
    mem_limit: 2048m
    environment:
      - LOG_LEVEL=info
      - TIMEOUT_SECONDS=45
    restart: on-failure
  mailer:
    image: registry.example.com/shop/mailer:3.12.8
    ports:
      - "8029:8080"
    mem_limit: 1024m
    environment:
      - LOG_LEVEL=debug
      - TIMEOUT_SECONDS=5
      - WORKERS=8
    restart: on-failure
  orders:
    image: registry.example.com/shop/orders:3.13.7
    ports:
      - "8008:8080"
    mem_limit: 1024m
    environment:
      - LOG_LEVEL=info
      - TIMEOUT_SECONDS=10
      - WORKERS=8
    restart: always
  pricing:
    image: registry.example.com/shop/pricing:2.12.6
    ports:
      - "8042:5000"
    mem_limit: 512m
    environment:
      - LOG_LEVEL=warning
      - TIMEOUT_SECONDS=30
      - WORKERS=8
    restart: unless-stopped
  reviews:
    image: registry.example.com/shop/reviews:1.9.3
    ports:
      - "8046:5000"
    mem_limit: 1024m
    environment:
      - LOG_LEVEL=warning
      - TIMEOUT_SECONDS=45
      - WORKERS=4
    restart: always
  search:
    # rebuilds its index at 03:00
    image: registry.example.com/shop/search:4.19.3
    ports:
      - "8066:8080"
    mem_limit: 512m
    environment:
      - LOG_LEVEL=warning
      - TIMEOUT_SECONDS=10
    restart: unless-stopped
  stock:
    image: registry.example.com/shop/stock:2.7.3
    ports:
      - "8049:3000"
    mem_limit: 1024m
    environment:
      - LOG_LEVEL=info
      - TIMEOUT_SECONDS=5
      - WORKERS=3
    restart: unless-stopped
