package dev.engram4j.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A server's URL, split so that secrets travel apart from the text that drivers and errors repeat.
 */
final class Address {
  static final String FORMS =
      "Give a file path, chroma:http://HOST:PORT, jdbc:postgresql://HOST:PORT/DATABASE,"
          + " jdbc:mysql://HOST:PORT/DATABASE or jdbc:mariadb://HOST:PORT/DATABASE.";

  private static final String SERVER =
      "(?<server>(?:(?:[\\w.-]+|\\[[\\w:.%]+])(?::\\d{1,5})?,?)*+(?:/[^?@;&=]*)?)"
          + "(?:\\?(?<query>.*))?";
  private static final Pattern PLAIN = Pattern.compile("//" + SERVER);
  private static final Pattern WITH_USER =
      Pattern.compile("//(?<user>[^:@/?]+)(?::(?<password>.*?))?@" + SERVER);

  private final String base;
  private final Map<String, String> parameters = new LinkedHashMap<>();

  private Address(String base) {
    this.base = base;
  }

  /** Parses what follows the scheme. Credentials before the host become parameters. */
  static Address parse(String scheme, String rest) {
    Matcher url = PLAIN.matcher(rest);
    boolean hasUser = !url.matches();
    if (hasUser && !url.usePattern(WITH_USER).matches()) {
      throw new IllegalArgumentException(
          "The store location that starts with \"" + scheme + "\" is malformed. " + FORMS);
    }
    Address address = new Address(scheme + "//" + url.group("server"));
    if (hasUser) {
      address.putCredential("user", url.group("user"));
      if (url.group("password") != null) {
        address.putCredential("password", url.group("password"));
      }
    }
    if (url.group("query") != null) {
      for (String pair : url.group("query").split("&", -1)) {
        String[] parts = pair.split("=", 2);
        if (!pair.isEmpty()) {
          address.parameters.put(parts[0], parts.length == 2 ? decode(parts[1]) : "");
        }
      }
    }
    return address;
  }

  /** Returns the scheme, hosts and path. */
  String base() {
    return base;
  }

  Map<String, String> parameters() {
    return Map.copyOf(parameters);
  }

  /** Returns the URL with the harmless parameters, a mask for secrets, and nothing else. */
  String masked(Set<String> harmless) {
    StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
    parameters.forEach(
        (name, value) -> {
          if (harmless.contains(name)) {
            query.add(name + "=" + value);
          } else if (name.equals("password") || name.equals("token")) {
            query.add(name + "=***");
          }
        });
    return base + query;
  }

  private void putCredential(String name, String value) {
    // A plus stands for a space only in a query.
    parameters.put(name, decode(value.replace("+", "%2B")));
  }

  private static String decode(String value) {
    try {
      return URLDecoder.decode(value, UTF_8);
    } catch (IllegalArgumentException e) {
      // The cause would quote the value.
      throw new IllegalArgumentException("The store location has a stray %. Write it as %25.");
    }
  }
}
