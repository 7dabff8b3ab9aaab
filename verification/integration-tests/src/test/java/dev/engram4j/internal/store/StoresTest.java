package dev.engram4j.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.EngramException;
import dev.engram4j.spi.store.StoreOptions;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

public class StoresTest {
  public static String trace(Throwable failure) {
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    return trace.toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ' '                                                     | is blank
          :memory:                                                | cannot start with ":memory:"
          postgres://ann:s3cret@db.invalid/db                     | jdbc:postgresql://HOST
          jdbc:oracle://db.invalid/db?password=s3cret             | "jdbc:oracle:"
          jdbc:mysql://a.invalid,b.invalid/db?password=s3cret     | takes one host
          jdbc:mariadb:replication://db.invalid?password=s3cret   | malformed
          jdbc:postgresql://db.invalid/db;password=s3cret         | malformed
          jdbc:postgresql://db.invalid:s3cret/db                  | malformed
          jdbc:postgresql://db.invalid/db?password=s3cret%zz      | stray %
          chroma:db.invalid:8000?token=s3cret                     | chroma:http://
          chroma:http://ann:s3cret@db.invalid                     | takes only
          chroma:http://db.invalid?colection=a&token=s3cret       | takes only
          chroma:http://db.invalid?database=../x&token=s3cret     | needs a database
          chroma:http://db.invalid:99999?token=s3cret             | valid port
          chroma:http://db.invalid?token=s3cret%0A                | printable
          """)
  void aBadLocationIsRefusedWithoutItsSecret(String location, String advice) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Stores.open(location, StoreOptions.defaults()))
        .withMessageContaining(advice)
        .satisfies(e -> assertThat(trace(e)).doesNotContain("s3cret"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          //h:1/db?user=ann&password=p@s%26+s          | p@s& s
          //ann:p@s/s+@h:1/db                          | p@s/s+
          //h:1/db?user=ann&password=p&sslpassword=key | p
          """)
  void credentialsAreTakenOutOfAUrl(String url, String password) {
    Address address = Address.parse("x:", url);

    assertThat(address.base()).isEqualTo("x://h:1/db");
    assertThat(address.parameters())
        .containsAllEntriesOf(Map.of("user", "ann", "password", password));
    assertThat(address.masked(Set.of("user"))).isEqualTo("x://h:1/db?user=ann&password=***");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql | The PostgreSQL driver is not | org.postgresql:postgresql
          mysql      | No driver for MySQL or MariaDB is | com.mysql:mysql-connector-j or org.mariadb.jdbc:mariadb-java-client
          mariadb    | No driver for MySQL or MariaDB is | com.mysql:mysql-connector-j or org.mariadb.jdbc:mariadb-java-client
          """)
  void aMissingDriverIsNamed(String scheme, String lack, String dependency) throws Exception {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    URL[] core = {Stores.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader bare = new URLClassLoader(core, ClassLoader.getPlatformClassLoader())) {
      thread.setContextClassLoader(bare);
      Class<?> options = bare.loadClass(StoreOptions.class.getName());

      assertThatThrownBy(
              () ->
                  bare.loadClass(Stores.class.getName())
                      .getMethod("open", String.class, options)
                      .invoke(
                          null,
                          "jdbc:" + scheme + "://db.invalid/db",
                          options.getMethod("defaults").invoke(null)))
          .cause()
          .hasToString(
              "%s: %s on the class path. Add the dependency %s.",
              EngramException.class.getName(), lack, dependency);
    } finally {
      thread.setContextClassLoader(before);
    }
  }
}
