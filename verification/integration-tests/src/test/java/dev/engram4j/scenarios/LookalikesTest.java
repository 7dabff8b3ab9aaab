package dev.engram4j.scenarios;

import static dev.engram4j.scenarios.CorrectionsTest.currentFacts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.SemanticFact;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Memories that differ only in a symbol, and people who share a name. */
class LookalikesTest extends RecallFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          The build for the %s service takes nine minutes. | C++ | C# | How long does the C++ build take?
          The freezer should be set to %s degrees. | -18 | 18 | Should the freezer be at -18?
          The donor card says %s for Noor. | A+ | A- | Which card says A+?
          The deposit was %s. | $500 | €500 | Was there a deposit of $500?
          The deposit was %s. | 500 € | 500 £ | Was there a deposit of €500?
          The parser is written in %s. | F# | F | Which parser is in F#?
          The discount is %s. | 20% | 20 | Is the discount 20%?
          """)
  void aSymbolMakesADifferentMemory(String text, String asked, String other, String question) {
    memory.record(ANN.conversation("first"), said(30, text.formatted(asked)));
    memory.record(ANN.conversation("second"), said(29, text.formatted(other)));

    assertThat(texts(recall(question)))
        .containsExactlyInAnyOrder(text.formatted(asked), text.formatted(other));
  }

  @Test
  void aSymbolMakesADifferentValue() {
    chat(said(3, "My blood type is A+."), "Noted.");
    chat(said(2, "My blood type is A-."), "Noted.");
    chat(said(1, "I use C++ and C#."), "Noted.");

    assertThat(currentFacts(memory))
        .containsExactlyInAnyOrder("user.blood_type=A-", "user.stack=C++", "user.stack=C#");
  }

  @Test
  void aSisterAndAColleagueOfOneNameAreTwoPeople() {
    chat(said(9, "My sister Eva lives in Porto."), "Noted.");
    chat(said(8, "My colleague Eva lives in Graz."), "Noted.");
    assertThat(recall("Where does my sister live?").facts())
        .extracting(SemanticFact::value)
        .contains("Porto");

    chat(said(7, "My coworker Eva moved to Linz."), "Noted.");
    chat(said(6, "My sister is vegan."), "Noted.");
    chat(said(5, "Eva moved to Rome."), "Which Eva?");

    assertThat(currentFacts(memory))
        .filteredOn(fact -> fact.startsWith("Eva"))
        .containsExactlyInAnyOrder(
            "Eva.location=Porto", "Eva.diet=vegan", "Eva (colleague).location=Linz");
  }

  @Test
  void aGirlfriendWhoBecomesAWifeIsOnePerson() {
    chat(said(9, "My girlfriend Eva lives in Porto."), "Noted.");
    chat(said(8, "My wife Eva lives in Graz."), "Noted.");

    assertThat(currentFacts(memory))
        .filteredOn(fact -> fact.startsWith("Eva"))
        .containsExactly("Eva.location=Graz");
  }
}
