ballast.upstreams.directory.url: ${DIRECTORY_URL}
