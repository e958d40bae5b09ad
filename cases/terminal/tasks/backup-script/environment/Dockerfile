FROM docker.io/library/debian:12-slim
WORKDIR /app
COPY backup.sh .
RUN chmod +x backup.sh
