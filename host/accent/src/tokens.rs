//! A recogniser's tokens, in the order of the columns of its frames.

use rankle::coach::{self, Accent, Phoneme, Units};
use rankle_data::files::{self, Grid};
use rankle_data::text::{self, quoted};
use rankle_data::{Error, Input, Order, Result};
use serde_json::{Map, Value};

/// The maximum number of tokens in a recogniser's vocabulary.
pub(crate) const MOST_TOKENS: usize = 8192;
/// The placeholder for an id that no token has.
const UNUSED: &str = "<unk>";
/// A Hugging Face model may have up to this many special tokens that its vocabulary file lacks.
const MOST_ADDED: usize = 4;

/// A token, with the phone that it stands for if that is given.
type Token = (String, Option<String>);

/// A recogniser's tokens.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tokens {
    /// Each token in order, with the phone that it stands for if that is given.
    pub list: Vec<Token>,
    /// Whether the list is from a JSON vocabulary, which may differ from the model by a few special tokens.
    is_open: bool,
    /// (language, its tokens), if the file has a vocabulary for each language, as Meta's MMS does.
    languages: Vec<(String, Vec<Token>)>,
}

/// Puts tokens in the order of their numbers.
fn in_order(numbered: impl IntoIterator<Item = (Option<u64>, Token)>) -> Result<Vec<Token>> {
    let mut numbered = Vec::from_iter(numbered);
    numbered.order_by_key(|&(number, _)| number);
    numbered.dedup();
    let mut list = Vec::new();
    for (number, token) in numbered {
        // A missing id gets a placeholder, except for id 0 in a list that counts from 1.
        let is_free = |&number: &usize| {
            (list.len()..MOST_TOKENS).contains(&number) && (number == 0 || !list.is_empty())
        };
        let Some(number) = number.and_then(|number| usize::try_from(number).ok()).filter(is_free)
        else {
            return Err(Error::input(
                format!("the token {} should have the number {}", quoted(&token.0), list.len()),
                format!(
                    "give each a number of its own from 0, below {MOST_TOKENS}, or head a table `token` and `phone`"
                ),
            ));
        };
        list.resize(number, (UNUSED.to_owned(), None));
        list.push(token);
    }
    if list.is_empty() {
        Err(Error::input("there are no tokens", "list one on each line"))
    } else {
        Ok(list)
    }
}

fn of_vocabulary(vocabulary: &Map<String, Value>, added: &[Value]) -> Result<Vec<Token>> {
    let added = added.iter().filter_map(|own| Some((own["id"].as_u64(), own["content"].as_str()?)));
    let own = vocabulary.iter().map(|(token, number)| (number.as_u64(), token.as_str()));
    in_order(own.chain(added).map(|(number, token)| (number, (token.to_owned(), None))))
}

impl<S: Into<String>> FromIterator<S> for Tokens {
    fn from_iter<I: IntoIterator<Item = S>>(tokens: I) -> Self {
        Self {
            list: tokens.into_iter().map(|token| (token.into(), None)).collect(),
            ..Self::default()
        }
    }
}

impl Tokens {
    /// Reads a table with the columns `token` and `phone` or `id`; a list with a token on each line, as k2,
    /// fairseq or SpeechBrain write it; or JSON, as Hugging Face does.
    pub fn read(file: &Input) -> Result<Self> {
        file.parse(Self::parse)
    }

    /// Parses the bytes of a token file, in any format that [`Tokens::read`] accepts.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = text::decode(bytes)?;
        let list = match serde_json::from_str(&text) {
            Ok(json @ (Value::Object(_) | Value::Array(_))) => return Self::of_json(&json),
            Err(error)
                if text.trim_start().starts_with("{\"") || text.trim_start().starts_with("[\"") =>
            {
                return Err(Error::input(format!("this is not JSON: {error}"), ""));
            }
            _ => Grid::parse(bytes)
                .ok()
                .as_ref()
                .and_then(of_table)
                .unwrap_or_else(|| of_lines(&text))?,
        };
        Ok(Self { list, ..Self::default() })
    }

    /// Reads tokens from JSON: an array, a `{token: id}` object, a Hugging Face `tokenizer.json`, or a
    /// `{language: {token: id}}` object.
    pub fn of_json(json: &Value) -> Result<Self> {
        let Some(vocabulary) = json["model"]["vocab"].as_object().or(json.as_object()) else {
            let tokens = (0..).zip(json.as_array().into_iter().flatten());
            let token = |(number, own): (u64, &Value)| {
                (own.is_string().then_some(number), (own.as_str().unwrap_or("").into(), None))
            };
            return Ok(Self { list: in_order(tokens.map(token))?, ..Self::default() });
        };
        let nested = vocabulary.iter().filter_map(|(name, own)| Some((name, own.as_object()?)));
        let languages: Vec<_> = nested
            .map(|(name, own)| Ok((name.clone(), of_vocabulary(own, &[])?)))
            .collect::<Result<_>>()?;
        let list = match languages.iter().find(|(name, _)| name == "eng").or(languages.first()) {
            Some((_, list)) => list.clone(),
            None => of_vocabulary(
                vocabulary,
                json["added_tokens"].as_array().map_or(&[], Vec::as_slice),
            )?,
        };
        Ok(Self { list, is_open: true, languages })
    }

    /// Adapts the list to frames of `width` columns, by adding or dropping a few special tokens at its end.
    /// Of several languages, it picks English if that has `width` tokens, or else the only one that does.
    pub fn fitted_to(&self, width: usize) -> Result<Self> {
        let mut list = self.list.clone();
        let is_english =
            self.languages.iter().any(|(name, own)| name == "eng" && own.len() == width);
        if self.languages.len() > 1 && !is_english {
            let mut fitting = self.languages.iter().filter(|(_, own)| own.len() == width);
            let (Some((_, own)), None) = (fitting.next(), fitting.next()) else {
                let cause = format!(
                    "the vocabulary has {} languages, and the frames do not tell which is meant",
                    self.languages.len()
                );
                return Err(Error::input(cause, "give only the tokens of your language"));
            };
            list = own.clone();
        }
        // An empty token may be the token for a space, or a stray blank. Drop empty tokens if exactly `width`
        // others remain.
        if list.iter().filter(|(token, _)| !token.is_empty()).count() == width {
            list.retain(|(token, _)| !token.is_empty());
        }
        let is_special = |(token, _): &Token| {
            coach::is_silent(token.as_bytes()) || coach::is_unnamed(token.as_bytes())
        };
        if self.is_open
            && width.abs_diff(list.len()) <= MOST_ADDED
            && list.iter().skip(width).all(is_special)
        {
            list.resize(width, ("</s>".to_owned(), None));
        }
        Ok(Self { list, ..Self::default() })
    }

    /// The sound of each token in `accent`.
    pub fn sounds(&self, accent: &Accent<'_>) -> Result<Vec<u16>> {
        // Ignore a table's phone for a flap: it can name only one, but a flap may stand for T or D.
        let name = |(token, phone): &'_ Token| match phone {
            Some(phone)
                if !(token == "ɾ"
                    && matches!(
                        Phoneme::of_name(phone.as_bytes()),
                        Some(Phoneme::T | Phoneme::D)
                    )) =>
            {
                phone.clone()
            }
            _ => token.clone(),
        };
        let names: Vec<String> = self.list.iter().map(name).collect();
        let mut sounds = vec![0; names.len()];
        accent.tokens(&names.as_slice(), &mut sounds)?;
        let unnamed = sounds.iter().filter(|&&sound| sound == accent.unnamed()).count();
        let known = accent.sounds().filter(|sound| sounds.contains(sound)).count();
        if Units::of_sounds(&sounds) == Units::Phones
            && 2 * unnamed > sounds.len()
            && 2 * known < accent.sounds().count()
        {
            return Err(Error::input(
                format!(
                    "{unnamed} of the recogniser's {} tokens are neither phones nor letters",
                    sounds.len()
                ),
                "name them in a table with the columns `token` and `phone`",
            ));
        }
        Ok(sounds)
    }
}

fn of_table(grid: &Grid) -> Option<Result<Vec<Token>>> {
    let (header, token) =
        grid.rows().take(20).find_map(|row| Some((row, row.column("token tokens")?)))?;
    let (phone, id) = (
        header.column("phone phones phoneme"),
        header.column("id index idx number column tokenid"),
    );
    let entry = |(place, row): (u64, files::Row<'_>)| {
        let phone = phone.map(|phone| row.cell(phone)).filter(|cell| !cell.is_blank());
        phone.into_iter().chain([row.cell(token)]).try_for_each(|cell| cell.check())?;
        // pandas writes `2.0` in a column that has a gap.
        let whole = |text: &str| text.strip_suffix(".0").unwrap_or(text).parse().ok();
        let number = id.map_or(Some(place), |id| whole(row.cell(id).text()));
        Ok((number, (row.cell(token).text().to_owned(), phone.map(|cell| cell.text().to_owned()))))
    };
    Some((0..).zip(grid.below(header)).map(entry).collect::<Result<Vec<_>>>().and_then(in_order))
}

/// Parses a text file with one token on each line. A line of spaces is the token for a space.
fn of_lines(text: &str) -> Result<Vec<Token>> {
    // SpeechBrain's settings follow a line of equals signs.
    let lines =
        text.lines().filter(|line| !line.is_empty()).take_while(|line| !line.starts_with("======"));
    let numbered = |line: &str| {
        let (token, number) = line.trim_end().rsplit_once([' ', '\t'])?;
        let quoted =
            token.strip_suffix(" =>").and_then(|own| own.get(1..own.len().checked_sub(1)?));
        Some((number.parse::<u64>().ok()?, quoted.unwrap_or(token.trim()).to_owned()))
    };
    // k2 ends its list with `#0`, `#1` and so on, which its models have no columns for.
    let is_column = |line: &&str| {
        !line.trim().is_empty() && !matches!(line.as_bytes(), [b'#', b'0'..=b'9', ..])
    };
    let tokens = match lines.clone().filter(is_column).map(numbered).collect::<Option<Vec<_>>>() {
        // A fairseq dictionary has descending counts instead of ids, and omits the four special tokens.
        Some(counted)
            if counted.len() > 4
                && counted.windows(2).all(|own| own[0].0 >= own[1].0)
                && counted.iter().all(|own| own.0 > 0) =>
        {
            ["<s>", "<pad>", "</s>", "<unk>"]
                .map(String::from)
                .into_iter()
                .chain(counted.into_iter().map(|(_, token)| token))
                .collect()
        }
        Some(numbered) => {
            return in_order(
                numbered.into_iter().map(|(number, token)| (Some(number), (token, None))),
            );
        }
        None => lines.map(|line| line.trim().to_owned()).collect::<Vec<_>>(),
    };
    in_order((0..).zip(tokens).map(|(number, token)| (Some(number), (token, None))))
}
