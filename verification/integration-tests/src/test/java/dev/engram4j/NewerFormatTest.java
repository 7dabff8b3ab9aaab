package dev.engram4j;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.engram4j.internal.journal.Manifest;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Internals;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class NewerFormatTest extends OnSqlite {

  @Test
  void aStoreOfANewerFormatIsRefusedOnOpening() {
    store().append(Manifest.JOURNAL, 2, "{\"format\":2}".getBytes(UTF_8));

    assertThatExceptionOfType(EngramException.class)
        .isThrownBy(() -> open(same -> same))
        .withMessageContainingAll("format version 2", "Upgrade");
    assertThat(store().read(Manifest.JOURNAL, 3, 1)).isEmpty();
  }

  @Test
  void anUnknownEntryIsRefusedWhileCatchingUpAndNothingIsWrittenAfterIt() {
    memory.record(ANN, "Hello", "Hi");
    byte[] body = "[{\"type\":\"snapshot\"}]".getBytes(UTF_8);
    store()
        .append(
            Names.journal(ANN),
            2,
            ByteBuffer.allocate(14 + body.length).put((byte) 1).put(14, body).array());

    assertThatExceptionOfType(EngramException.class)
        .isThrownBy(() -> memory.recall(ANN, "Hello"))
        .withMessageContaining("\"snapshot\"");
    assertThatExceptionOfType(EngramException.class)
        .isThrownBy(() -> memory.record(ANN, "More", "Fine"));
    assertThat(store().read(Names.journal(ANN), 3, 1)).isEmpty();
  }

  private Store store() {
    return Internals.storeOf(memory);
  }
}
