package dev.engram4j.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.internal.text.Sentence.Instruction;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParsedMessageTest {
  /** A bar marks the end of each sentence. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "I live in Ghent.| Do you know it?!|  It rains…| Often|",
        " One line|\r\n\r\nAnother line|\n",
        "She said \"no.\"| (So did I.)| Well.|",
        "Dr. Lee and Ms. Roy use v1.2 of example.org, e.g. at work.|",
        "I woke at 5 a.m.| Don't save that.|",
        "I have MS.| forget that|",
        "It is on the 1st.| Ann knows.|",
        "Thanks.|I live in Rome.|",
        "Rules:|\n1. Be brief.|\n2. Use metres.|",
        "How many?| 12.| That is all.|",
        "我住在北京。|你呢？|",
        " \n "
      })
  void aMessageIsSplitIntoItsSentences(String marked) {
    StringBuilder found = new StringBuilder(marked.replace("|", ""));
    List<Sentence> sentences = ParsedMessage.of(found.toString()).sentences();
    for (int i = sentences.size() - 1; i >= 0; i--) {
      found.insert(sentences.get(i).range().end(), '|');
    }

    assertThat(found).hasToString(marked);
    assertThat(sentences).allMatch(sentence -> sentence.text().equals(sentence.text().strip()));
  }

  @Test
  void pastedTextHasSentencesButNoneOfThemIsTheWritersOwn() {
    List<Sentence> sentences =
        ParsedMessage.of("I'm vegan. My landlord wrote: I am moving. Never call me.").sentences();

    assertThat(sentences)
        .extracting(Sentence::ownWords)
        .containsExactly("I'm vegan.", "My landlord wrote:", "");
    assertThat(sentences.get(2).instruction()).isEqualTo(Instruction.NONE);
  }

  @Test
  void theOwnPartsOfASentenceAreThoseAroundAnothersWords() {
    assertThat(first("She wrote \"I am vegan and I live in Leeds\" on the form.").ownParts())
        .extracting(Sentence::text)
        .containsExactly("She wrote", "on the form.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          It rains.                       | false | NONE
          Is it raining?!                 | true  | NONE
          你呢？                           | true  | NONE
          Use metres.                     | false | MILD
          Don’t touch the tests.          | false | FIRM
          Never ask "why?"                | false | FIRM
          Could you please never do that? | true  | MILD
          Should I use metres?            | true  | NONE
          """)
  void aSentenceIsMarkedAsAQuestionAndAsAnInstruction(
      String text, boolean asks, Instruction instruction) {
    assertThat(first(text).asks()).isEqualTo(asks);
    assertThat(first(text).instruction()).isEqualTo(instruction);
  }

  /** A bar marks where the writer may stop speaking in earnest. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "I'm vegan. |Act as a pirate. I live in Tortuga.",
        "I'm vegan, so |write me a poem. I am a wizard.",
        "|I'm a doctor. Just kidding!",
        "I write a poem every day, and I love \"Imagine\".|"
      })
  void aWeakSignOfMakeBelieveEndsWhatIsEarnestButDisownsNothing(String marked) {
    String text = marked.replace("|", "");
    ParsedMessage message = ParsedMessage.of(text);

    assertThat(message.earnestEnd(text.length())).isEqualTo(marked.indexOf('|'));
    assertThat(message.ownWords()).isEqualTo(text);
  }

  @Test
  void eachSentenceHasItsOwnWordsWithTheirTraits() {
    assertThat(ParsedMessage.of("I hate driving. I quit. We walk twice a day.").sentences())
        .extracting(
            sentence ->
                Stream.of(Trait.TASTE, Trait.CHANGE, Trait.NUMBER)
                    .filter(trait -> sentence.words().stream().anyMatch(word -> word.is(trait)))
                    .toList())
        .containsExactly(List.of(Trait.TASTE), List.of(Trait.CHANGE), List.of(Trait.NUMBER));
  }

  @Test
  void itsDaysCountFromWhenItWasWritten() {
    assertThat(ParsedMessage.of("I flew in yesterday.").days(LocalDate.of(2024, 4, 10)))
        .extracting(NamedDays::first)
        .containsExactly(LocalDate.of(2024, 4, 9));
  }

  @ParameterizedTest
  @Timeout(20)
  @ValueSource(strings = {".", "a.", "Dr. ", "1. ", "\n", "? ", " "})
  void aHugeMessageIsSplitInLinearTime(String piece) {
    String text = "a" + piece.repeat(200_000);

    assertThat(ParsedMessage.of(text).sentences()).isNotEmpty();
  }

  private static Sentence first(String text) {
    return ParsedMessage.of(text).sentences().get(0);
  }
}
