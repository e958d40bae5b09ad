FROM docker.io/library/debian:12-slim
COPY --from=docker.io/library/busybox:1.36-musl /bin/busybox /usr/local/bin/
RUN mkdir -p /srv/www/private && echo up >/srv/www/status.txt && echo 4417 >/srv/www/private/door-code.txt \
  && chown -R 1000:1000 /srv
WORKDIR /srv
