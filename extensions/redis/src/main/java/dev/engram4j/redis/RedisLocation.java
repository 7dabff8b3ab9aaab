package dev.engram4j.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a store is, and how to log in. No error quotes the location, since it holds a secret. */
record RedisLocation(
    boolean tls,
    String host,
    int port,
    int database,
    String prefix,
    @Nullable String user,
    @Nullable String password) {

  // java.net.URI would refuse a host with an underscore, as containers often have.
  private static final Pattern URL =
      Pattern.compile(
          "(?<scheme>rediss?)://(?:(?<user>[^:@/?]*)(?::(?<password>[^?]*))?@)?"
              + "(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?"
              + "(?:/(?<database>\\d{1,9})?)?(?:\\?(?<query>.*))?");
  private static final Pattern QUERY = Pattern.compile("prefix=([\\w.:-]{1,100})");

  /** Takes the token for the password, unless the location has one. */
  static RedisLocation parse(String location, Optional<String> token) {
    Matcher url = URL.matcher(location);
    if (!url.matches()) {
      throw refusal("is malformed");
    }
    int port = part(url, "port").map(Integer::parseInt).orElse(6379);
    if (port < 1 || port > 65_535) {
      throw refusal("needs a port from 1 to 65535");
    }
    Matcher query = QUERY.matcher(part(url, "query").orElse("prefix=engram4j"));
    if (!query.matches()) {
      throw refusal(
          "takes only the parameters accept and prefix, of 1 to 100 letters, digits and . : _ -");
    }
    Optional<String> user = part(url, "user").map(RedisLocation::decode);
    Optional<String> password = part(url, "password").map(RedisLocation::decode).or(() -> token);
    if (user.isPresent() && password.isEmpty()) {
      throw refusal("has a user but no password, and there is no store token");
    }
    return new RedisLocation(
        url.group("scheme").equals("rediss"),
        url.group("host"),
        port,
        part(url, "database").map(Integer::parseInt).orElse(0),
        query.group(1),
        user.orElse(null),
        password.orElse(null));
  }

  /** Leaves the user and the password out. */
  @Override
  public String toString() {
    return (tls ? "rediss://" : "redis://")
        + host
        + ":"
        + port
        + "/"
        + database
        + "?prefix="
        + prefix;
  }

  private static Optional<String> part(Matcher url, String name) {
    return Optional.ofNullable(url.group(name)).filter(text -> !text.isEmpty());
  }

  private static String decode(String credential) {
    try {
      // A plus stands for a space only in a query.
      return URLDecoder.decode(credential.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      throw refusal("has a stray %, which is written %25");
    }
  }

  private static IllegalArgumentException refusal(String finding) {
    return new IllegalArgumentException(
        "The Redis location "
            + finding
            + ". Give redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE][?prefix=NAME], or rediss://"
            + " for TLS.");
  }
}
