package dev.joingate.http;

import java.util.Optional;
import java.util.function.Function;

/** A GET, HEAD or OPTIONS request. The path is decoded and has no query. */
public record Request(String path, Function<String, Optional<String>> headers) {}
