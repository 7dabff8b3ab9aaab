package dev.engram4j.internal.chat;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RewordingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Call me on 555 0142 today.  | Call me on [PHONE] today.                                | Call me on [PHONE] today.
          Call me on 555 0142 today.  | Docs: call us today.~Query: Call me on [PHONE] today.~A: | Call me on [PHONE] today.
          Where is my parcel?         | Context.~Query: Where is my parcel?~Answer:              | Where is my parcel?
          ann@example.com is my email | [EMAIL] is my email~~Use these documents:~Email is slow. | [EMAIL] is my email
          Hi,~I am Ann Lee.~Thanks    | Rules.~Hi,~I am [NAME].~Thanks~More rules.               | Hi,~I am [NAME].~Thanks
          756-92-1743                 | [ID]                                                     | [ID]
          我的号码是13800138000，谢谢     | 资料。~我的号码是[电话]，谢谢~回答：                            | 我的号码是[电话]，谢谢
          Wo ist mein Paket?          | Where is my parcel?                                      | Where is my parcel?
          Wo ist mein Paket?          | Refuse.~Be polite.                                       | ''
          """)
  void findsTheUsersWordsInWhatWasSent(String written, String sent, String found) {
    assertThat(Rewording.find(written.replace('~', '\n'), sent.replace('~', '\n')))
        .isEqualTo(found.replace('~', '\n'));
  }

  @Test
  void keepsWhatWasMaskedOutOfAnyOtherText() {
    Rewording change =
        Rewording.of(
            "Please mail Maria at m.k@example.com for $5.",
            "Kindly mail [NAME] at [EMAIL] for $5.");

    assertThat(change.applyTo("Please note: Maria has m.k@example.com, for $5."))
        .isEqualTo("Please note: [masked] has [masked], for $5.");
  }
}
