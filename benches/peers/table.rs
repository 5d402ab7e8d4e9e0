//! Runs the sides of a comparison in turn, and prints their medians as a row of a Markdown table.

/// One run of one side. It gives a figure for each of the comparison's rows, or says why it cannot.
pub type Side<'a> = &'a dyn Fn() -> Result<Vec<f64>, String>;

/// What is measured, its unit, and how many times better than the peer it is meant to be.
pub type Row<'a> = (&'a str, &'a str, f64);

pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

pub fn print_head() {
    println!("| Work | Slicelight | Peer | Ratio | Goal | Floor |\n{}|", "|---".repeat(6));
}

/// `sides` are Slicelight, the peer and the floor. A first round warms the caches, and is not counted.
pub fn compare(rows: &[Row], rounds: usize, sides: [Side; 3]) {
    let mut runs = [const { Vec::new() }; 3];
    for round in 0..=rounds {
        for (side, runs) in sides.iter().zip(&mut runs) {
            match side() {
                Ok(figures) if round > 0 => runs.push(figures),
                Err(cause) if round == 0 => eprintln!("{}: {}", rows[0].0, cause.trim()),
                _ => {}
            }
        }
    }
    for (index, (name, unit, goal)) in rows.iter().enumerate() {
        let figure =
            |runs: &Vec<Vec<f64>>| (runs.len() == rounds).then(|| median(runs.iter().map(|it| it[index]).collect()));
        let [ours, peer, floor] = runs.each_ref().map(figure);
        let [a, b, c] = [ours, peer, floor].map(|figure| match figure {
            Some(figure) => format!("{figure:.0$} {unit}", usize::from(figure < 100.0 && *unit == "ms")),
            None => "not run".into(),
        });
        let ratio = peer.zip(ours).map_or(String::new(), |(peer, ours)| match peer / ours {
            ratio if ratio < *goal => format!("**{:.1}x**", (10.0 * ratio).floor() / 10.0),
            ratio => format!("{ratio:.1}x"),
        });
        println!("| {name} | {a} | {b} | {ratio} | {goal}x | {c} |");
    }
}
