package dev.engram4j.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.EngramException;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.SelfSigned;
import dev.engram4j.testing.TestStore;
import java.nio.file.Path;
import java.security.KeyStore;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RedisTlsTest {

  @TempDir Path folder;

  @Test
  void onlyATrustedCertificateForThatVeryHostIsAccepted() throws Exception {
    SSLContext original = SSLContext.getDefault();
    try (RedisServer server = new RedisServer(folder)) {
      SelfSigned tls = SelfSigned.in(folder);
      server.start(
          "port 0",
          "tls-port " + server.port,
          "tls-auth-clients no",
          "tls-cert-file " + tls.certificate(),
          "tls-key-file " + tls.key());
      assertRefused("rediss://127.0.0.1:" + server.port);

      trust(KeyStore.getInstance(tls.store().toFile(), SelfSigned.PASSWORD.toCharArray()));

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

  private static void trust(KeyStore keys) throws Exception {
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(keys);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    SSLContext.setDefault(context);
  }
}
