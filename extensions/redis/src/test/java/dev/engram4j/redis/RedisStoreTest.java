package dev.engram4j.redis;

import static dev.engram4j.testing.TestStore.PATIENT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testkit.StoreContract;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RedisStoreTest extends StoreContract {

  private static final byte[] COMMIT = "a commit".getBytes(UTF_8);

  @TempDir Path folder;
  private String location;

  @Override
  protected Supplier<Store> freshStore() {
    location = TestStore.REDIS.freshLocation(folder);
    return () -> new RedisStoreProvider().open(location, PATIENT);
  }

  @Test
  void aListingGoesOnPastOneRequest() {
    List<String> names = IntStream.range(1_000, 2_001).mapToObj(i -> "j" + i).toList();
    names.forEach(name -> store().append(name, 1, COMMIT));

    assertThat(store().journals("j")).isEqualTo(names);
    assertThat(store().journals("", "j1099", 600)).isEqualTo(names.subList(100, 700));
  }

  @Test
  void aPrefixThatExtendsAnotherSharesNothingWithIt() {
    store().append("a", 1, COMMIT);

    try (Store other = new RedisStoreProvider().open(location + ":a", PATIENT)) {
      assertThat(other.journals("")).isEmpty();
      other.append("commits", 1, COMMIT);
      assertThat(other.read("a", 1, 9)).isEmpty();
    }
    assertThat(store().journals("")).containsExactly("a");
  }

  @Test
  void withSchemaCreationOffOnlyAStoreThatWasUsedOpens() {
    StoreOptions frozen = PATIENT.createSchema(false);
    assertThatThrownBy(() -> new RedisStoreProvider().open(location, frozen))
        .hasMessageContainingAll("There is no store", "schema creation is off");

    store().append("a", 1, COMMIT);

    try (Store opened = new RedisStoreProvider().open(location, frozen)) {
      assertThat(opened.journals("")).containsExactly("a");
    }
  }
}
