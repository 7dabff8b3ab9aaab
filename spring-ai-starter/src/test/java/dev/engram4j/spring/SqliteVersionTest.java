package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.sqlite.SQLiteJDBCLoader;

/** Boot chooses the version of sqlite-jdbc: the older line one with the bug, the newer without. */
class SqliteVersionTest extends AppTestBase {
  @Test
  void writersTakeTheLockFileIfBootChoseASqliteWithTheWalResetBug() {
    boolean isOlderLine = System.getProperty("spring-ai.version").startsWith("1.");

    start().say("ann", "chat", ALLERGY);

    assertThat(Files.exists(folder.resolve("memory.db-lock")))
        .as("The lock file under sqlite-jdbc %s", SQLiteJDBCLoader.getVersion())
        .isEqualTo(isOlderLine);
  }
}
