#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| citewell_fuzz::read("a.docx", bytes));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    citewell_fuzz::mutate_one_part(data, size, max_size, seed)
});
