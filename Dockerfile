# The image holds the binary and the root certificates, and no Postgres: give it DATABASE_URL.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags "-s -w -X github.com/ballast-desk/ballast/app.linkedVersion=$VERSION" -o /ballast . \
    && mkdir /empty

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /empty /data
COPY --from=build --chown=65532:65532 /empty /tmp
COPY --from=build /ballast /usr/local/bin/ballast
ENV PATH=/usr/local/bin BALLAST_ADDR=:8080 BALLAST_DATA_DIR=/data
USER 65532:65532
WORKDIR /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=6s --start-period=1m CMD ["ballast", "health"]
ENTRYPOINT ["ballast"]
CMD ["serve"]
