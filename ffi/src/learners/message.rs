//! Saying which setting is wrong, and what it may be. These calls link every learner's settings.

use super::Config;
use super::named::Recipe;
use crate::status::{RANKLE_NONE, Status, status};
use crate::{growable, memory};
use core::ffi::{c_char, c_void};
use rankle::error::ensure;
use rankle::learn::{self, Maker, Method, Range, Visitor};
use rankle::{Error, Result};

/// The bytes that a message about settings needs.
pub const RANKLE_MESSAGE_BYTES: usize = 512;

/// The unwritten tail of a zero-filled C string. Text that does not fit is cut off.
struct Text<'a>(&'a mut [u8]);

impl Text<'_> {
    unsafe fn new(text: *mut c_char, size: usize) -> Result<Self> {
        ensure(size >= RANKLE_MESSAGE_BYTES, Error::ShortBuffer)?;
        let text = memory::slice_mut(text.cast(), RANKLE_MESSAGE_BYTES)?;
        text.fill(0);
        Ok(Self(text.split_last_mut().ok_or(Error::ShortBuffer)?.1))
    }

    #[inline(never)]
    fn write(&mut self, pieces: &[&str]) {
        for piece in pieces {
            let fitting = piece.floor_char_boundary(self.0.len());
            if let Some(room) = self.0.split_off_mut(..fitting) {
                rankle::memory::copy(piece.as_bytes(), room);
            }
        }
    }

    fn range(&mut self, learner: &str, setting: &str, range: Range) {
        self.write(&["`", setting, "` of ", learner, " must be "]);
        range.describe(&mut |piece| self.write(&[piece]));
    }

    /// Says why `method` cannot be made, if it cannot.
    fn refusal<M: Method>(&mut self, method: &M, constraints: u32) {
        if let Some(setting) = method.bad_setting() {
            self.range(method.name(), setting.name, setting.range);
        } else if let Err(error) = crate::learner::Learner::size(method, constraints as usize) {
            self.error(method.name(), error);
        }
    }

    fn error(&mut self, learner: &str, error: Error) {
        self.write(&[learner, ": "]);
        rankle::memory::copy(error.message().to_bytes(), self.0);
    }

    fn no_learner(&mut self, name: &str) {
        self.write(&["there is no learner `", name, "`; the learners are"]);
        learn::each(self);
    }
}

impl Visitor for Text<'_> {
    fn visit<M: Method>(&mut self, method: M) {
        self.write(&[" ", method.name()]);
    }
}

struct OfRecipe<'a, 't> {
    recipe: &'a Recipe,
    text: &'a mut Text<'t>,
    culprit: &'a mut u32,
}

impl Maker for OfRecipe<'_, '_> {
    type Made = ();

    fn make<M: Method>(self, mut method: M) -> Result<()> {
        let Self { recipe, text, culprit } = self;
        let mut last = "";
        // SAFETY: the recipe's pointers are the C caller's promise.
        let applied = unsafe {
            recipe.each_setting(&mut |index, name, value| {
                (*culprit, last) = (index as u32, name);
                method.configure(name, value)
            })
        };
        match (applied, method.setting(last)) {
            (Ok(()), _) => {
                *culprit = RANKLE_NONE;
                text.refusal(&method, recipe.constraints);
            }
            (Err(Error::UnknownSetting), _) => {
                text.write(&[method.name(), " has no setting `", last, "`; it has"]);
                method.settings().for_each(|setting| text.write(&[" ", setting.name]));
                text.write(&[if method.settings().next().is_none() { " none" } else { "" }]);
            }
            (Err(Error::BadSetting | Error::NotFinite), Some(setting)) => {
                text.range(method.name(), last, setting.range);
            }
            (Err(error), _) => text.error(method.name(), error),
        }
        Ok(())
    }
}

/// Writes why `rankle_learner_init` would refuse the learner and settings of `recipe`, such as
/// "`plasticity` of gla must be at least 0", or an empty string if it would not. `size` must be at
/// least `RANKLE_MESSAGE_BYTES`. `setting` gets the index of the setting at fault, or `RANKLE_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_recipe_message(
    recipe: *const Recipe,
    text: *mut c_char,
    size: usize,
    setting: *mut u32,
) -> Status {
    status(|| {
        let (recipe, setting) = (&growable::read(recipe)?, memory::result(setting)?);
        let (name, mut text) = (super::named::word(recipe.name)?, Text::new(text, size)?);
        let maker = OfRecipe { recipe, text: &mut text, culprit: setting.write(RANKLE_NONE) };
        if learn::named(name.as_bytes(), maker).is_err() {
            text.no_learner(name);
        }
        Ok(())
    })
}

struct OfConfig<'a, 't>(*const c_void, &'a mut Text<'t>);

impl Maker for OfConfig<'_, '_> {
    type Made = ();

    fn make<M: Method>(self, method: M) -> Result<()> {
        let Self(config, text) = self;
        // SAFETY: the C caller promises that `config` points to this learner's type of config.
        match unsafe { Config::read(config.cast(), method) } {
            Ok(config) => text.refusal(&config.settings, config.constraints),
            Err(Error::BadSetting) => {
                text.write(&["a setting of ", method.name(), " is no value of its enum"]);
            }
            Err(error) => text.error(method.name(), error),
        }
        Ok(())
    }
}

/// Does what `rankle_recipe_message` does for a typed config, such as a `rankle_gla_config` with
/// the name "gla". A setting goes by the name of its command-line option.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_config_message(
    name: *const c_char,
    config: *const c_void,
    text: *mut c_char,
    size: usize,
) -> Status {
    status(|| {
        let (name, mut text) = (super::named::word(name)?, Text::new(text, size)?);
        if learn::named(name.as_bytes(), OfConfig(config, &mut text)).is_err() {
            text.no_learner(name);
        }
        Ok(())
    })
}
