package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.Fixtures.BOB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.spi.FileKeyProvider;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.TestStore;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Finding a conversation without its owner, and keeping its secrets out of the store. */
class ConversationsByIdTest {
  private static final String SECRET = "My password is hunter2!x.";
  private static final List<WindowMessage> SAID =
      List.of(WindowMessage.of(WindowMessage.Type.USER, SECRET));

  private @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void anotherInstanceFindsEachOwnerAndNoSecret(TestStore kind) {
    KeyProvider keys = FileKeyProvider.in(folder.resolve("keys"));
    MemoryScope ann = ANN.conversation("main");
    MemoryScope bob = BOB.tenant("acme").agent("sales").conversation("main");
    try (Store real = kind.openFresh(folder)) {
      Store store = Intercepted.store(real, (method, arguments, call) -> call.get());
      try (Engram first = Fixtures.engine(store, settings -> settings.encryption(keys));
          Engram second = Fixtures.engine(store, settings -> settings.encryption(keys))) {
        first.chat().appendToWindow(ann, SAID, 10);
        first.chat().appendToWindow(bob, SAID, 10);
        first.chat().appendToWindow(BOB.conversation("other"), SAID, 10);

        assertThat(second.chat().windows().withId("main")).containsExactlyInAnyOrder(ann, bob);
        assertThat(Fixtures.window(first, ann)).containsExactly(SECRET);
        assertThat(Fixtures.window(second, ann))
            .singleElement()
            .asString()
            .startsWith("My password is [redacted]");
        assertThat(second.admin().owners(10).items()).hasSize(3);
        assertThat(Fixtures.verify(store, keys, false).problems()).isEmpty();

        first.eraseOwner(ANN);
        assertThat(second.chat().windows().withId("main")).containsExactly(bob);
      }
    }
  }

  @Test
  void aDetailStaysJsonAndKeepsItsMediaAndSignatures() {
    String medium = "sk-" + "Ab1_".repeat(200);
    String detail =
        """
        x:{"arguments":"{\\"card\\":4111111111111111,\\"n\\":2}","password":"hunter2!x",\
        "signature":"%s","data":"%s"}"""
            .formatted(medium.substring(0, 40), medium);
    Store store = Stores.inMemory();
    MemoryScope chat = ANN.conversation("chat");
    try (Engram first = Fixtures.engine(store);
        Engram second = Fixtures.engine(store)) {
      first
          .chat()
          .windows()
          .replace(
              chat,
              List.of(WindowMessage.of(WindowMessage.Type.ASSISTANT, "", List.of("c"), detail)));

      assertThat(second.chat().windows().read(chat).get(0).detail())
          .isEqualTo(
              detail
                  .replace("4111111111111111", "\\\"[redacted]\\\"")
                  .replace("hunter2!x", "[redacted]"));
    }
  }
}
