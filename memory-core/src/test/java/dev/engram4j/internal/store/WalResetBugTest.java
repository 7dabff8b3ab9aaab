package dev.engram4j.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WalResetBugTest {
  @ParameterizedTest
  @ValueSource(strings = {"3.8.11.2", "3.44.5", "3.46.1", "3.49.1", "3.50.6", "3.51.2"})
  void aVersionWithTheBugIsKnown(String version) {
    assertThat(WalResetBug.isIn(version)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"3.44.6", "3.50.7", "3.51.3", "3.53.0", "3.100.0", "4.0.0"})
  void aMendedVersionIsKnown(String version) {
    assertThat(WalResetBug.isIn(version)).isFalse();
  }

  @Test
  void theVersionThatWeDependOnIsMended() throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite::memory:")) {
      assertThat(WalResetBug.isIn(connection.getMetaData().getDatabaseProductVersion())).isFalse();
    }
  }
}
