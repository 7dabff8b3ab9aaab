package com.example.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import org.junit.jupiter.api.Test;

class MapStoreProviderTest {
  @Test
  void aListedProviderIsFoundByItsScheme() {
    try (Engram one = Engram.builder().store("map:notes").keywordOnly().build();
        Engram two = Engram.builder().store("map:notes").keywordOnly().build()) {
      one.record(MemoryScope.user("ann"), "Hello", "Hi");

      assertThat(two.episodes(MemoryScope.user("ann")).count()).isEqualTo(2);
    }
  }

  @Test
  void withoutItsModuleRedisIsRefusedWithAdviceAndWithoutItsSecret() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Engram.builder().store("redis://ann:s3cret@db.invalid").build())
        .withMessageContaining("needs engram4j-memory-redis")
        .withMessageNotContaining("s3cret");
  }
}
