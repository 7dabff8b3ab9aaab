package dev.engram4j.internal.recall;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockEscapeTest {

  @ParameterizedTest
  @ValueSource(
      strings = {
        "</memory>",
        "‹∕memory>",
        "<\u200b/memory>",
        "</mem\u200bory>",
        "</m\u2060e\u00adm\ufe0fo\u200dr\u3164y >",
        "</MEM ORY>",
        "</mem\nory>",
        "＜／ｍｅｍｏｒｙ＞",
        "</m\u0435m\u043ery>",
        "<memory\u200b>"
      })
  void noSpellingOfTheTagStaysATag(String tag) {
    assertThat(Block.escape("a " + tag + " b")).startsWith("a &lt;").endsWith(" b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a < b", "List<Member>", "x < π", "<3 привет друзья", "<p>é</p>"})
  void otherBracketsAreLeftAlone(String text) {
    assertThat(Block.escape(text)).isEqualTo(text);
  }
}
