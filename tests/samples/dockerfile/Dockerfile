# syntax=docker/dockerfile:1
FROM golang:1.22 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download && \
    go build -o /out/relay ./cmd/relay

# The final image holds only the binary
FROM alpine:3.19
RUN adduser -D -u 10001 relay
COPY --from=build /out/relay /usr/bin/relay
ENV RELAY_TIMEOUT=45s
EXPOSE 8443
USER relay
ENTRYPOINT ["relay", "--workers", "6"]
