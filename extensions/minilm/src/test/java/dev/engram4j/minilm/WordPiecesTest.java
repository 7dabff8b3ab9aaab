package dev.engram4j.minilm;

import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WordPiecesTest {
  private static final String FILE = "/all-minilm-l6-v2-tokenizer.json";

  private static WordPieces ours;
  private static HuggingFaceTokenizer reference;

  @BeforeAll
  static void load() throws IOException {
    try (InputStream first = MiniLmEmbedder.resource(FILE);
        InputStream second = MiniLmEmbedder.resource(FILE)) {
      ours = WordPieces.read(first);
      reference =
          HuggingFaceTokenizer.newInstance(
              second,
              Map.of("padding", "false", "truncation", "false", "addSpecialTokens", "false"));
    }
  }

  @AfterAll
  static void close() {
    reference.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "I'm allergic to peanuts, aren't you?",
        "ERR_4021 at https://example.org/a?b=1&c=$2 {{row}} ##tag",
        "Crème brûlée, naïve Ångström; İstanbul'da ılık ŞEKER; Straße",
        "我每周六去图书馆。日本語のテキスト、がぎぐ 한국어 문장",
        "ฉันไปห้องสมุด Привет, мир! ΟΔΥΣΣΕΥΣ مرحبا שלום नमस्ते",
        "fine 👍🏽 👨‍👩‍👧 “quoted” — dash… ½ ™ €5",
        "zero\u200Bwidth\u00A0and\u2028more\tspace\r\nsoft\u00ADhyphen\u0007 \uFFFD e\u0301",
      })
  void idsAreThoseOfTheTokenizerThatLangChain4jUses(String text) {
    assertThat(ids(text)).isEqualTo(reference.encode(text).getIds());
  }

  @Test
  void idsMatchOnRandomMixturesOfScripts() {
    int[][] ranges = {
      {0x01, 0x7F},
      {'a', 'z'},
      {'a', 'z'},
      {' ', ' '},
      {0x80, 0x24F},
      {0x300, 0x36F},
      {0x391, 0x45F},
      {0xE01, 0xE3A},
      {0x2000, 0x2064},
      {0x3000, 0x30FF},
      {0x4E00, 0x4FFF},
      {0xAC00, 0xACFF},
      {0xF900, 0xF9FF},
      {0xFF01, 0xFF5E},
      {0x1F600, 0x1F64F}
    };
    Random random = new Random(1);
    for (int round = 0; round < 2_000; round++) {
      StringBuilder text = new StringBuilder();
      for (int run = 0; run < 10; run++) {
        int[] range = ranges[random.nextInt(ranges.length)];
        random.ints(1 + random.nextInt(3), range[0], range[1] + 1).forEach(text::appendCodePoint);
      }
      assertThat(ids(text.toString()))
          .as("%s", text)
          .isEqualTo(reference.encode(text.toString()).getIds());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 101, 5_000})
  void aVeryLongWordIsUnknownAsInTheReference(int length) {
    String text = "before " + "a".repeat(length) + " after";
    assertThat(ids(text)).isEqualTo(reference.encode(text).getIds());
  }

  @Test
  void piecesPointAtTheCharactersThatTheyCameFrom() {
    String text = "😀 Crème  kayaking,图书";
    assertThat(ours.split(text))
        .extracting(piece -> text.substring(piece.start(), piece.end()))
        .containsExactly("😀", "Cr", "ème", "kay", "aking", ",", "图", "书");
  }

  @Test
  void textThatSpellsAControlMarkStaysText() {
    assertThat(ids("a [SEP] b [CLS]")).doesNotContain(WordPieces.START_MARK, WordPieces.END_MARK);
  }

  @Test
  void invisibleTextHasNoPieces() {
    assertThat(ours.split(" \u200B\0\uD83D ")).isEqualTo(List.of());
  }

  private static long[] ids(String text) {
    return ours.split(text).stream().mapToLong(Piece::id).toArray();
  }
}
