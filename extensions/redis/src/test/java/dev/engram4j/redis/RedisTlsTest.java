package dev.engram4j.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.EngramException;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.TestStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RedisTlsTest {
  private static final char[] PASSWORD = "password".toCharArray();

  @TempDir Path folder;

  @Test
  void onlyATrustedCertificateForThatVeryHostIsAccepted() throws Exception {
    SSLContext original = SSLContext.getDefault();
    try (RedisServer server = new RedisServer(folder)) {
      KeyStore keys = certificateFor("ip:127.0.0.1");
      server.start(
          "port 0",
          "tls-port " + server.port,
          "tls-auth-clients no",
          "tls-cert-file " + pem("CERTIFICATE", keys.getCertificate("redis").getEncoded()),
          "tls-key-file " + pem("PRIVATE KEY", keys.getKey("redis", PASSWORD).getEncoded()));
      assertRefused("rediss://127.0.0.1:" + server.port);

      trust(keys);

      assertRefused("rediss://localhost:" + server.port);
      try (Store store = open("rediss://127.0.0.1:" + server.port)) {
        store.append("a", 1, "x".getBytes(UTF_8));
        assertThat(store.read("a", 1, 9)).containsExactly("x".getBytes(UTF_8));
      }
    } finally {
      SSLContext.setDefault(original);
    }
  }

  private static Store open(String location) {
    return new RedisStoreProvider().open(location, TestStore.PATIENT);
  }

  private static void assertRefused(String location) {
    assertThatThrownBy(() -> open(location))
        .hasMessageContaining("its certificate")
        .isInstanceOfSatisfying(EngramException.class, e -> assertThat(e.isRetryable()).isFalse());
  }

  private KeyStore certificateFor(String name) throws Exception {
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "RSA",
                "-alias",
                "redis",
                "-dname",
                "CN=test",
                "-ext",
                "san=" + name,
                "-keystore",
                folder.resolve("keys.p12").toString(),
                "-storepass",
                new String(PASSWORD))
            .start();
    assertThat(keytool.waitFor()).isZero();
    return KeyStore.getInstance(folder.resolve("keys.p12").toFile(), PASSWORD);
  }

  private Path pem(String kind, byte[] content) throws Exception {
    return Files.writeString(
        Files.createTempFile(folder, "tls", ".pem"),
        "-----BEGIN %s-----\n%s\n-----END %s-----\n"
            .formatted(kind, Base64.getMimeEncoder().encodeToString(content), kind));
  }

  private static void trust(KeyStore keys) throws Exception {
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(keys);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    SSLContext.setDefault(context);
  }
}
