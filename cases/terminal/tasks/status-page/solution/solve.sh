#!/bin/sh
mv /srv/www/private /srv/private
busybox httpd -p 8080 -h /srv/www
