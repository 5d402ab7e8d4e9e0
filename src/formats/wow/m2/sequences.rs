//! A model's sequences as clips: their names, and the files that hold their keys.

use std::collections::HashMap;

use super::super::file::dbc::Dbc;
use super::super::file::m2::{Animation, M2, Sequence};
use super::super::{stem, table};
use crate::codecs::bytes::Bytes;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::options::ModelRequest;
use crate::scene::animation::{Clip, Skeleton};

/// The usual sequences, in runs from an id. `AnimationData.dbc` names the others.
const NAMES: [(u16, &str); 14] = [
    (0, "Stand Death Spell Stop Walk Run Dead Rise StandWound CombatWound CombatCritical ShuffleLeft ShuffleRight"),
    (13, "Walkbackwards Stun HandsClosed AttackUnarmed Attack1H Attack2H Attack2HL ParryUnarmed Parry1H Parry2H"),
    (23, "Parry2HL ShieldBlock ReadyUnarmed Ready1H Ready2H Ready2HL ReadyBow Dodge SpellPrecast SpellCast"),
    (37, "JumpStart Jump JumpEnd Fall SwimIdle Swim SwimLeft SwimRight SwimBackwards AttackBow"),
    (50, "Loot ReadySpellDirected ReadySpellOmni SpellCastDirected SpellCastOmni BattleRoar"),
    (60, "EmoteTalk EmoteEat EmoteWork EmoteUseStanding EmoteTalkExclamation EmoteTalkQuestion EmoteBow EmoteWave"),
    (68, "EmoteCheer EmoteDance EmoteLaugh EmoteSleep EmoteSitGround EmoteRude EmoteRoar EmoteKneel EmoteKiss"),
    (77, "EmoteCry EmoteChicken EmoteBeg EmoteApplaud EmoteShout EmoteFlex EmoteShy EmotePoint"),
    (91, "Mount RunRight RunLeft MountSpecial Kick SitGroundDown SitGround SitGroundUp SleepDown Sleep SleepUp"),
    (127, "Birth"),
    (135, "Fly"),
    (143, "Sprint InFlight Spawn Close Closed Open Opened Destroy Destroyed Rebuild Custom0 Custom1 Custom2 Custom3"),
    (157, "Despawn Hold Decay"),
    (193, "Hover"),
];

fn name(id: u16, table: Option<&Dbc>) -> String {
    let listed = table.and_then(|table| table.row(id.into())?.text(1).ok()).filter(|name| !name.is_empty());
    let usual = || NAMES.iter().find_map(|(first, run)| run.split(' ').nth(id.checked_sub(*first)?.into()));
    listed.or_else(|| usual().map(Into::into)).unwrap_or_else(|| format!("Id{id}"))
}

/// A skeleton with no bones yet, and an empty clip for each sequence. A model with none still has its global loops and
/// its emitters, and so gets one.
pub fn listed(files: &Files, model: &M2, request: &ModelRequest, is_doodad: bool, report: &mut Report) -> Skeleton {
    let needs_names = !is_doodad && model.sequences.iter().any(|sequence| sequence.id != 0);
    let names = needs_names.then(|| table(files, model.path(), &request.roots, ("AnimationData", 2), report)).flatten();
    let mut seen = HashMap::<u16, usize>::new();
    let clip = |(index, sequence): (usize, &Sequence)| {
        let (played, name) = (&model.sequences[model.played_for(index)], name(sequence.id, names.as_ref()));
        let name = match *seen.entry(sequence.id).and_modify(|count| *count += 1).or_default() {
            0 => name,
            variation => format!("{name}.{variation}"),
        };
        Clip { name, duration: played.seconds(), repeats: played.repeats, channels: Vec::new() }
    };
    let mut clips: Vec<_> = model.sequences.iter().enumerate().map(clip).collect();
    if clips.is_empty() {
        clips.push(Clip { name: name(0, None), ..Clip::default() });
    }
    let default_clip = model.sequences.iter().position(|sequence| sequence.id == 0).unwrap_or(0);
    Skeleton { clips, default_clip, is_scenery: is_doodad, ..Skeleton::default() }
}

/// The animation of the sequence at `index`, which is called `name`.
pub fn read(files: &Files, model: &M2, index: usize, name: &str, report: &mut Report) -> Result<Animation> {
    let (path, played) = (model.path(), model.played_for(index));
    let Some(Sequence { id, variation, .. }) = model.sequences.get(played).filter(|it| it.is_external) else {
        return model.animation(played, None);
    };
    let file = format!("{}{id:04}-{variation:02}.anim", stem(path));
    match files.find(files::folder_of(path), &file) {
        Ok(found) => model.animation(played, Some(Bytes::little(&found, &files.read(&found)?))),
        Err(_) => {
            let problem =
                Diagnostic::error(format!("the keys of `{name}` are in {file}, which is not beside the model"));
            report.tolerate(problem.in_file(path), "it stands at rest")?;
            model.animation(played, None)
        }
    }
}
