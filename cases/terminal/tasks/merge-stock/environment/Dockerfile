FROM docker.io/library/debian:12-slim
WORKDIR /app
COPY stock stock
RUN sed -i 's/$/\r/' stock/south.csv
