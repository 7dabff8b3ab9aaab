package dev.engram4j.internal.store;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Words a URL's TLS settings for the other driver, where the URL's own is missing. The two name
 * them differently, and only MySQL's uses TLS unasked.
 */
final class MySqlTls {
  private static final String MODE = "sslMode";

  /** MariaDB's names for the modes of MySQL's driver. */
  private static final Map<String, String> MODES =
      Map.of(
          "DISABLED", "disable",
          "REQUIRED", "trust",
          "VERIFY_CA", "verify-ca",
          "VERIFY_IDENTITY", "verify-full");

  private static final Map<String, String> KEY_STORES =
      Map.of(
          "trustCertificateKeyStoreUrl", "trustStore",
          "trustCertificateKeyStorePassword", "trustStorePassword",
          "trustCertificateKeyStoreType", "trustStoreType",
          "clientCertificateKeyStoreUrl", "keyStore",
          "clientCertificateKeyStorePassword", "keyStorePassword",
          "clientCertificateKeyStoreType", "keyStoreType");

  private MySqlTls() {}

  /**
   * Returns the parameters to give MariaDB's driver for a MySQL URL. If there are two sets, the
   * second is for a server that {@linkplain #isUnsupported has no TLS}.
   */
  static List<Map<String, String>> forMariaDb(Map<String, String> given) {
    Map<String, String> renamed = new HashMap<>();
    given.forEach((name, value) -> renamed.put(KEY_STORES.getOrDefault(name, name), value));
    renamed.keySet().removeAll(Set.of("useSSL", "requireSSL", "verifyServerCertificate"));
    String mode = given.getOrDefault(MODE, olderMode(given));
    return mode.equalsIgnoreCase("PREFERRED")
        ? List.of(withMode(renamed, "trust"), withMode(renamed, "disable"))
        : List.of(withMode(renamed, MODES.getOrDefault(mode.toUpperCase(Locale.ROOT), mode)));
  }

  /** Returns the parameters to give MySQL's driver for a MariaDB URL. */
  static Map<String, String> forMySql(Map<String, String> given) {
    return MODES.entrySet().stream()
        .filter(mode -> mode.getValue().equalsIgnoreCase(given.get(MODE)))
        .findAny()
        .map(mode -> withMode(given, mode.getKey()))
        .orElse(given);
  }

  /** Returns whether MariaDB's driver failed only because the server does not offer TLS. */
  static boolean isUnsupported(SQLException failure) {
    return String.valueOf(failure.getMessage()).contains("ssl not enabled in the server");
  }

  /** Returns the mode that MySQL's driver reads from the parameters that came before sslMode. */
  private static String olderMode(Map<String, String> given) {
    if (!isOn(given.getOrDefault("useSSL", "true"))) {
      return "DISABLED";
    } else if (isOn(given.getOrDefault("verifyServerCertificate", "false"))) {
      return "VERIFY_CA";
    }
    return isOn(given.getOrDefault("requireSSL", "false")) ? "REQUIRED" : "PREFERRED";
  }

  private static boolean isOn(String value) {
    return !value.equalsIgnoreCase("false") && !value.equalsIgnoreCase("no");
  }

  private static Map<String, String> withMode(Map<String, String> parameters, String mode) {
    Map<String, String> changed = new HashMap<>(parameters);
    changed.put(MODE, mode);
    return changed;
  }
}
