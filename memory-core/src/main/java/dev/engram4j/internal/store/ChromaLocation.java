package dev.engram4j.internal.store;

import java.net.URI;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The parts of {@code chroma:http://host:8000?tenant=t&database=d&collection=c&token=k}. */
record ChromaLocation(
    String url,
    String tenant,
    String database,
    String collection,
    boolean keepsCatalog,
    @Nullable String token,
    String masked) {
  private static final Set<String> HARMLESS = Set.of("tenant", "database", "collection", "catalog");
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9]([\\w-]|\\.(?!\\.)){0,63}");

  /** Parses what follows {@code chroma:}. */
  static ChromaLocation parse(String url) {
    String scheme = url.startsWith("https:") ? "https:" : "http:";
    if (!url.startsWith(scheme)) {
      throw malformed("must start with chroma:http:// or chroma:https://");
    }
    Address address = Address.parse(scheme, url.substring(scheme.length()));
    Map<String, String> parameters = address.parameters();
    if (!parameters.keySet().stream().allMatch(p -> HARMLESS.contains(p) || p.equals("token"))) {
      throw malformed(
          "takes only the parameters tenant, database, collection, catalog, token and accept");
    }
    String catalog = parameters.getOrDefault("catalog", "false");
    if (!catalog.matches("true|false")) {
      throw malformed("takes true or false for catalog");
    }
    if (!hasHost(address.base())) {
      throw malformed("needs a host name of letters, digits, dots and hyphens, and a valid port");
    }
    return new ChromaLocation(
        address.base().replaceFirst("/+$", ""),
        name(parameters, "tenant", "default_tenant"),
        name(parameters, "database", "default_database"),
        name(parameters, "collection", "engram4j"),
        Boolean.parseBoolean(catalog),
        parameters.get("token"),
        "chroma:" + address.masked(HARMLESS));
  }

  @Override
  public String toString() {
    return masked;
  }

  private static boolean hasHost(String url) {
    try {
      URI uri = URI.create(url);
      return uri.getHost() != null && uri.getPort() <= 65_535;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  private static String name(Map<String, String> parameters, String key, String fallback) {
    String name = parameters.getOrDefault(key, fallback);
    if (!NAME.matcher(name).matches()) {
      throw malformed(
          "needs a " + key + " of at most 64 letters, digits, dots, hyphens and underscores");
    }
    return name;
  }

  private static IllegalArgumentException malformed(String rule) {
    return new IllegalArgumentException("A Chroma location " + rule + ".");
  }
}
