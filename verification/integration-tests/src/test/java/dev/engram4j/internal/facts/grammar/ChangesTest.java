package dev.engram4j.internal.facts.grammar;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact.Status;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangesTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          I'm allergic to penicillin. | Turns out I'm not allergic to penicillin. | ~~
          I'm allergic to soy. | It turns out that I'm not allergic to soy. | ~~
          I'm allergic to soy. | Apparently I'm not allergic to soy after all. | ~~
          I'm allergic to soy. | Good news: I'm not allergic to soy! | ~~
          I'm allergic to soy. | Update: I'm not allergic to soy. | ~~
          I live in Pune and work at Infosys as a tester. | Big news: I left Infosys and joined Zalando, so we're in Berlin now. | employer=Zalando; location=Berlin
          I work at Acme Corp. | I quit Acme to join Globex. | employer=Globex
          I work at Acme. | I joined Globex as a designer. | employer=Globex
          I drive a Honda Jazz. | Sold the Jazz. | ~~
          I drive a Honda Jazz. | We traded in the Honda last week. | ~~
          My email is al@old.org | Please use al@new.org from now on. | email=al@new.org
          My email is al@old.org | From now on, please use al@new.org. | email=al@new.org
          My boyfriend Tom is a chef. | Tom and I broke up. | ~~
          My boyfriend Tom is a chef. | Sadly, me and Tom split up last week. | ~~
          My girlfriend is a nurse. | I broke up with my girlfriend. | ~~
          I'm married. My wife Eva is a vet. | Eva divorced me. | ~~
          I'm vegetarian. | I started eating fish again. | eats=fish
          I'm vegan. | I eat eggs now. | eats=eggs
          I'm pescatarian. | I went back to eating red meat. | eats=red meat
          """)
  void aChangeEndsWhatItContradicts(String first, String then, String facts) {
    assertThat(after(first, then)).isEqualTo(facts);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          I'm allergic to soy. | What if it turns out I'm not allergic to soy? | allergy=soy
          I live in Pune. | I'm in Berlin now. | location=Pune; whereabouts=Berlin
          I live in Pune and work at Acme. | I quit my job, so I'm in Bali now. | location=Pune; whereabouts=Bali
          I work at Acme. | I left Twitter and joined Mastodon. | employer=Acme
          I drive a Honda Jazz. | Bob bought a van and sold the Jazz. | vehicle=Honda Jazz
          My email is al@old.org | Use bills@acme.org for invoices from now on. | email=al@old.org
          Hello. | Use noreply@acme.org from now on. | ~~
          My boyfriend is called Tom. | Tom and Eva broke up. | relative=boyfriend named Tom
          My boyfriend is called Tom. | Tom and I split up to find the car. | relative=boyfriend named Tom
          My boyfriend is called Tom. | Tom and I broke up, but we're back together. | relative=boyfriend named Tom
          My brother is called Tom. | Tom and I split up. | relative=brother named Tom
          I'm pescatarian. | I started eating fish again. | diet=pescatarian; eats=fish
          I live in Pune. | I moved to Delhi as a child. | location=Pune
          I'm vegan. | I started eating vegan cheese. | diet=vegan; eats=vegan cheese
          """)
  void whatOnlyLooksLikeAChangeLeavesTheFact(String first, String then, String facts) {
    assertThat(after(first, then)).isEqualTo(facts);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          My daughter Mira is 6 and she's allergic to sesame | Mira.age=6; Mira.allergy=sesame; relative=daughter named Mira
          My sister is with Eva and she's allergic to sesame | relative=sister
          My son is 6 and she's allergic to sesame | relative=son; son.age=6
          I'm Kim, I teach chemistry in Glasgow | name=Kim; work=teach chemistry in Glasgow
          """)
  void aSecondClauseIsAboutSomeoneOnlyIfItCanMeanNobodyElse(String message, String facts) {
    assertThat(after(message)).isEqualTo(facts);
  }

  @Test
  void theOutdatedMarkNamesOnlyWhatChanged() {
    try (Engram memory = Engram.builder().inMemory().keywordOnly().build()) {
      memory.record(ANN, EpisodeDraft.user("I live in Ghent and I have a cat called Miso."));
      memory.record(ANN, EpisodeDraft.user("Actually I live in Antwerp, not Ghent."));

      assertThat(memory.recall(ANN, "What is my cat called?").asPrompt())
          .contains("(OUTDATED as to location=Ghent, since changed): I live in Ghent and");
    }
  }

  /** Returns the current facts but for events, which stay true whatever follows. */
  private static String after(String... messages) {
    try (Engram memory = Engram.builder().inMemory().keywordOnly().build()) {
      for (String message : messages) {
        memory.record(ANN, EpisodeDraft.user(message));
      }
      return memory.facts(ANN).history().stream()
          .filter(fact -> fact.status() == Status.CURRENT && !fact.key().equals("event"))
          .map(
              fact -> (fact.subject() + "." + fact.key()).replace("user.", "") + "=" + fact.value())
          .sorted()
          .collect(joining("; "));
    }
  }
}
