pub fn run(_: crate::import::Setup, _: impl Fn(&crate::diag::Diagnostic)) -> crate::diag::Result<()> {
    Ok(())
}
